"""What a job may use: threads, memory, temporary files and progress bars."""
