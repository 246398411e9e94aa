"""New matrices under scipy's names: from diagonals, from other matrices, and by chance."""
