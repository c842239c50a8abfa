<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "xhtml1-transitional.dtd" [<!ENTITY nbsp "&#160;">]>
<html><head><meta http-equiv="Content-Type" content="text/html"/><link/><base/></head><body><map name="m" id="m"><area/></map><col/><param/><basefont/><isindex/><x:y xmlns:x="urn:x"/>&nbsp;</body></html>
