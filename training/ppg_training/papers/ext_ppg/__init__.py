"""The MIMIC-III-Ext-PPG benchmark, on that dataset or on any other."""
