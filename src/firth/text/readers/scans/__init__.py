"""What OCR and handwriting recognition found on scanned pages."""
