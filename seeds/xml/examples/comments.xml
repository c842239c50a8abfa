<!-- before - the root -->
<a><!----><!-- two
lines --><!-- naïve — comment - with 😀 --></a>
<!--after-->
