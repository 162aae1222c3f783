"""The parts of training that the linear systems share. Labelling imports nothing from here."""
