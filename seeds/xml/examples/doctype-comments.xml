<!DOCTYPE a [
<!-- it's a "quoted" ] comment -->
<?check all?>
<!ELEMENT a EMPTY>
] >
<!-- between -->
<a/>
