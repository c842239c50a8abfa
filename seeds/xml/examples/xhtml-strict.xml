<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "http://www.w3.org/TR/xhtml1/DTD/xhtml1-strict.dtd">
<html xmlns="http://www.w3.org/1999/xhtml" lang="en"><head><title>Hi</title><style><![CDATA[p > a {}]]></style></head><body><!-- c --><?pi x?><p xml:lang="fr"/><a name="top">a &amp; b</a><br/><hr/><img src="a.png" name="i"/><input checked=""/></body></html>
