"""Okabe and Ito's colours, which colour-blind readers can tell apart."""

INK = "#1c1c1c"
GREY = "#8a8a8a"
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY)
INPUTS = {"text": GREEN, "audio": VERMILION, "both": BLUE}
FLESH, BONE = "#f5dcd6", "#d9d2bf"
