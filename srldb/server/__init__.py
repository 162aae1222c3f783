"""The HTTP service. Only `limits` can be imported without the extra `serve`."""
