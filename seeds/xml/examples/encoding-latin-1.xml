<?xml version="1.0" encoding="ISO-8859-1"?>
<p title="&#233;&#x20AC;">caf&#233; costs 3 &#x20AC; &#x1F600;<!-- note --></p>
