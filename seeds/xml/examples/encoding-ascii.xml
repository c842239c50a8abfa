<?xml version="1.0" encoding="US-ASCII"?>
<p title="&#233;">na&#239;ve &#x4E16;<![CDATA[plain]]></p>
