"""The files and folders of a World: finding, reading, indexing and searching them."""
