"""The statistics that the filters share. Each gives exact copies of a column the same bits."""
