<?xml version="1.0" encoding="Shift_JIS"?>
<p>&#x65E5;&#x672C; &#x1F600;</p>
