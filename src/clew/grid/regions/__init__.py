"""Connected-component labelling, flood fill and the measures of regions."""
