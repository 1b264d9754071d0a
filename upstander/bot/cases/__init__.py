"""What becomes of a judged message: cases, incidents, sanctions and labels, each within one transaction."""
