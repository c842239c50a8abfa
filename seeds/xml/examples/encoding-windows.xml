<?xml version="1.0" encoding="windows-1252"?>
<p>&#x201C;quoted&#x201D; &#x4E16;</p>
