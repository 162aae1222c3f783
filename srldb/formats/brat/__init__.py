"""The standoff format of the brat annotation tool: a folder of texts, each with a file of annotations."""
