"""Write the blazars of 4FGL-DR4 from its FITS file: python make_fermi.py gll_psc_v35.fit"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from astropy.table import Table

catalogue = Table.read(sys.argv[1], hdu=1, mask_invalid=False)
kind = np.char.lower(np.char.strip(catalogue["CLASS1"].astype(str)))
blazars = catalogue[kept := np.isin(kind, ["bll", "fsrq"])]
table = pd.DataFrame({"class": kind[kept]})
for name in ("PL_Index", "LP_Index", "LP_beta", "Frac_Variability", "Flux1000", "Energy_Flux100"):
    value, error = (np.array(blazars[column], float) for column in (name, f"Unc_{name}"))
    error[~np.isfinite(error)] = np.nan  # the catalogue writes -inf for none
    if "Flux" in name:  # fluxes span four decades
        name, value, error = f"log_{name}", np.log10(value), error / value / np.log(10)
    table[name], table[f"{name}_err"] = value, error
path = Path(__file__).with_name("fermi.csv")
table.to_csv(path, index=False, float_format="%.5g", lineterminator="\n")
