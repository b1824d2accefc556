"""Loading and calling compiled code, and converting the data that it reads and writes."""
