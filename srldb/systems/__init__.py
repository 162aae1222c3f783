"""The labelling systems, and the protocols that a new system must implement."""
