<p>Text with <b>bold <i>and italic</i></b> <br/> words ] and ]] brackets > here.</p>
