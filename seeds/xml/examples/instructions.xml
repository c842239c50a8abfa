<?xml-stylesheet href="style.css" type="text/css"?>
<?start?>
<a><?php echo "é" ? 1 : 2; ?><?xml-model href="a.rng"?><?xmlish data?><?empty ?></a>
<?end now?>
