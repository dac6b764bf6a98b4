"""Acoustic and articulatory features."""
