"""Small networks in NumPy and Numba, for the LRF feature and the `channels` refiner."""
