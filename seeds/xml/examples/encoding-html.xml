<?xml version="1.0" encoding="HTML"?>
<p>plain</p>
