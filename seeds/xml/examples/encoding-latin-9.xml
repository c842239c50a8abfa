<?xml version="1.0" encoding="ISO-8859-15"?>
<p title="é">&#x20AC; &#x153; &#x4E16; café</p>
