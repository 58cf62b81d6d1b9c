"""The results of a check as plain data, and their renderings. Nothing here imports the checker."""
