"""What we need of the operating system: files, processes, the terminal and stopping."""
