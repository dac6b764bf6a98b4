"""A phone's context is a row of integers: the phone numbers of `QUINPHONE`, then any linguistic fields."""

QUINPHONE = ("LL", "L", "C", "R", "RR")
LEFT, CENTRE, RIGHT = 1, 2, 3
