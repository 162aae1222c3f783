"""The recipes of `srldb setup`, and getting their files from the network or from a folder."""
