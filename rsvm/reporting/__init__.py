"""What leaves the program: files, tables, pages and plots."""
