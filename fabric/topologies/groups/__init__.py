"""Fabrics of groups that are joined all-to-all: the Megafly (Dragonfly+) and the dragonfly."""
