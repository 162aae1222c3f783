"""Systems that are linear models over feature templates: the pipeline and the CRF."""
