"""prcomp_irlba beside the other ways to the leading components, on log-normalised counts.

python benchmarks/leading.py [speed | memory]... [--without R scranpy] [--shrink 10]

It needs `pip install scranpy`. R's irlba is installed into the private R.
"""
