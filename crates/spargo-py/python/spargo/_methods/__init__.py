"""The methods that every matrix has, by job. Each module's class extends that of the one before:
`base`, `conversion`, `arithmetic`, `reductions`, `indexing`. `sparray` extends the last.
"""
