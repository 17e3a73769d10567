"""Reading and writing: images, video, boxes, tables, splits."""
