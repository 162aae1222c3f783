"""The workbench: the store in a browser. Each group of pages is a module with a `router`, listed in `app`."""
