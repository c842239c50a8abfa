<?xml version="1.0" encoding="ISO-8859-2"?>
<p>&#x141;&#243;d&#x17A; &#x20AC; &#x416;</p>
