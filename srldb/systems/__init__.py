"""The learners and labellers, and the model that holds one."""
