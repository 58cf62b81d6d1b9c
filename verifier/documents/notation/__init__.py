"""Mathematics as its authors write it in TeX, read as trees and as text in the proof language."""
