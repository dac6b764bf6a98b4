"""The operations on HMMs, done by HTS or in numba."""
