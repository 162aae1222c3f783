"""The `srldb` command: each command parses its options, makes one call to the API, and prints."""
