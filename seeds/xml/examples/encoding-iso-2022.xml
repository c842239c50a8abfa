<?xml version="1.0" encoding="ISO-2022-JP"?>
<p>&#x3042; and text</p>
