"""Fits a SIF to the rows of a slow or paid model, the teacher."""
