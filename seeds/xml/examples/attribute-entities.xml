<!DOCTYPE a [<!ELEMENT a EMPTY><!NOTATION png SYSTEM "image/png">
<!ENTITY logo SYSTEM "logo.png" NDATA png><!ENTITY icon PUBLIC "-//Example//Icon" "icon.png" NDATA png>
<!ATTLIST a image ENTITY "logo" images ENTITIES "logo icon">]>
<a image="icon" images=" icon  logo"/>
