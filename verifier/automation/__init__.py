"""Finds the kernel steps behind one written step. A fault here can lose a proof, and cannot invent one."""
