"""Running work on several cores or on a Dask cluster. Nothing here is specific to SRL."""
