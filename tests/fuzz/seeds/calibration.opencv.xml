<?xml version="1.0"?>
<opencv_storage>
<M1 type_id="opencv-matrix"><rows>3</rows><cols>3</cols><dt>d</dt><data>800 0 320 0 800 240 0 0 1</data></M1>
<D1 type_id="opencv-matrix"><rows>1</rows><cols>4</cols><dt>d</dt><data>0.1 0 0 0</data></D1>
<M2 type_id="opencv-matrix"><rows>3</rows><cols>3</cols><dt>d</dt><data>800 0 320 0 800 240 0 0 1</data></M2>
<D2 type_id="opencv-matrix"><rows>1</rows><cols>5</cols><dt>d</dt><data>0.1 0 0 0 0</data></D2>
<R type_id="opencv-matrix"><rows>3</rows><cols>1</cols><dt>d</dt><data>0 0.2 0</data></R>
<T type_id="opencv-matrix"><rows>3</rows><cols>1</cols><dt>d</dt><data>-150 0 10</data></T>
</opencv_storage>
