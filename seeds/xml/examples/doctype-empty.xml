<!DOCTYPE other []>
<note/>
