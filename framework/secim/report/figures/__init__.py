"""The figures of the pages, drawn by Matplotlib as SVG."""
