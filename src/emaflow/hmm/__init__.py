"""The papers' HMM systems, and the two engines that train them."""
