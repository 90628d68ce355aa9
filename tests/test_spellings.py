"""The ways in which names and cells state an uncertainty. Each is read right, or asked about."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from rsvm import read_table

RNG = np.random.default_rng(0)
X, S, Z = RNG.uniform([[10], [0.1], [30]], [[20], [0.5], [90]], (3, 24))
R, Z90, Z95 = RNG.uniform(-0.9, 0.9, 24), *norm.ppf([0.95, 0.975])
LOW = np.arange(24) % 5 == 1  # the rows that are limits


@pytest.fixture
def read(tmp_path):
    def reader(header, *columns, **options):
        frame = pd.DataFrame(dict(enumerate([*columns, ["a", "b"] * 12])))
        frame.to_csv(tmp_path / "t.csv", header=[*header.split("|"), "kind"], index=False)
        return read_table(tmp_path / "t.csv", label="kind", **options)

    return reader


def assert_bars(table, X=X, S=S):
    np.testing.assert_allclose(table.data.X.T, np.atleast_2d(X))
    np.testing.assert_allclose(table.data.std.T, np.atleast_2d(S))
    assert table.data.lower is None


def cases(*groups):
    return [pytest.param(h, *rest, id=h) for headers, *rest in groups for h in headers.split("; ")]


@pytest.mark.parametrize(
    ("header", "stated"),
    cases(
        ("x|err_x; x|sigma_x; x|σ_x; x|σx; x|sigmax; x|Unc_x; x|SD of x; x|err(x); x|u(x)", S),
        ("MAG_AUTO|MAGERR_AUTO; psfmag_u|psfmagerr_u; mag_g|mag_err_g; w1mpro|w1sigmpro", S),
        ("gPSFMag|gPSFMagErr; flux_2|flux_err_2; x_2|x_2_sd; CO2|CO2_sd; [Fe/H]|e_[Fe/H]", S),
        ("x|x s.d.; x|x (s.e.); x|x StDev; x|x std. error; x|x Standard Deviation; x|x ±", S),
        ("x|x +/-; x|x_uncertainty; x|x_stat_err; x|x_1sigma; x|x error bar; Se|Se_err", S),
        ("x_value|x_error; x.estimate|x.se; avg_x|sd_x; Mean (x)|SD (x); value|error; x|sigma", S),
        (
            "mass_kg|mass_err; mass_kg|mass_err_kg; temperature|temp_err; Jmag|Jerr; sigma|e_sigma",
            S,
        ),
        (
            "t (min)|t_err (min); x (%)|x_err (%); x_pct|x_err_pct; max_v|max_v_err; 重量|重量_err",
            S,
        ),
        ("rel_hum|rel_hum_err; flux_corr|flux_corr_err; log(g)|e_log(g); x (Ma)|±1σ (Ma)", S),
        ("x|x_2s; x|x 2σ; x|x (2SD); x|x_err_2sig; x|2SE_x; x|x ± 2 s.e.; x|x_two_sigma", 2 * S),
        ("x|x_U (k=2); x (ppm)|x (2σ, ppm); x|x 2s (abs); x|±2σ; Cu|Cu Error 2s; Sr|Sr2SE", 2 * S),
        ("x|x_3sigma; x|x_err_3s", 3 * S),
        ("Cu Concentration|Cu Error1s; x|x_stdv; flux|errflux; yi|sei; mean|sd", S),
        ("x|x_2SE(int); x|x_Int2SE", 2 * S),
        ("i|i_var; yi|vi", S**2),
        ("x|x_1.96se", 1.96 * S),
        ("x|x_rel_err; x|x_relerr; x|frac_err_x; x|x relative uncertainty", S / X),
        ("x|x_err_pct; x|x_err (%); x (kg)|x_err (%); x|x %RSD; x|x CV%; x|x_rsd_pct", 100 * S / X),
        ("x|x % error; x (%)|x rel err (%); x_kg|x_err_percent", 100 * S / X),
        ("x|x 2σ%; x|x 2s (%); x|2SE (%)", 200 * S / X),
        ("x (kg)|x_err (g); x [mag]|x_err [mmag]; x_mg|x_sd_ug", 1000 * S),
        ("x|var_x; x|x_variance; x|Var(x); x|xVar; x|x_err_var; x|x σ²", S**2),
        ("x (m)|x_var (cm2)", 1e4 * S**2),
        ("FLUX_G|FLUX_IVAR_G; x|ivar_x; x|x_inv_var; x|x inverse variance; x|xivar", S**-2),
        ("x|x_over_error; x|x_snr", X / S),
        ("x|x_moe90; x|x MOE (90%); x|x_err90; x|x 90% margin of error", Z90 * S),
        ("x|x_ci95; x|x 95% CI; x|x ±95%; x|95% CI", Z95 * S),
    ),
)
def test_one_column_of_errors(read, header, stated):
    assert_bars(read(header, X, stated))


@pytest.mark.parametrize(
    ("header", "first", "second"),
    cases(
        ("x|xerr1|xerr2; x|x_err+|x_err-; x|x_errp|x_errm; x|x_sigma_up|x_sigma_down", S, -S / 2),
        ("x|upper_err_x|lower_err_x; x|x_err_plus|x_err_minus; x|x +err|x -err", S / 2, S),
        (
            "BMI|BMI lower 95% uncertainty interval|BMI upper 95% uncertainty interval",
            X - Z95 * S,
            X + S,
        ),
        ("x|x_2sigma_hi|x_2sigma_lo", 2 * S, S),
        ("x|x_ci95_lo|x_ci95_hi; x|x_lower95|x_upper95; x|x 95% LCL|x 95% UCL", X - Z95 * S, X + S),
        ("x|lower 95% CI|upper 95% CI; x|x_95ci_low|x_95ci_high", X - S, X + Z95 * S),
        ("x|x_err_stat|x_err_sys; x|x_stat|x_syst", 0.6 * S, 0.8 * S),
        ("x|x_err|x_ivar; x|x_error|x_over_error; x|x_se|x_moe; x|x_err|x_err_pct", S, 7 * S),
        ("bp|bp_sd|bp_sys", S, Z),
    ),
)
def test_two_columns_of_errors(read, header, first, second):
    assert_bars(read(header, X, first, second))


@pytest.mark.parametrize("names", ["error|error", "error|error.1", "SD|SD...4", "±|±", "1s|1s"])
def test_a_repeated_marker_belongs_to_the_column_on_its_left(read, names):
    assert_bars(read("x|{}|z|{}".format(*names.split("|")), X, S, Z, 3 * S), [X, Z], [S, 3 * S])


def test_the_sign_may_stand_with_the_error_or_by_itself(read):
    assert_bars(read("x|", X, [f"±{s}" for s in S]))
    assert_bars(read("x|a|b", X, ["±"] * 24, S))
    assert_bars(read("x|x_err", X, [f"{100 * s / x}%" for x, s in zip(X, S, strict=True)]))


@pytest.mark.parametrize(
    ("cell", "value", "error"),
    [
        *((cell, 831.1, 5.7) for cell in ("831.10 ± 5.70", "831.1±5.7", "831.1 +/- 5.7")),
        *((cell, 831.1, 5.7) for cell in ("831.1+-5.7", r"$831.1 \pm 5.7$", "831.1 (± 5.7)")),
        *(
            (cell, 831.1, 5.7)
            for cell in ("831.1 (5.7)", "831.1(57)", "8.311(57)e2", "831,1 ± 5,7")
        ),
        *((cell, 831.1, 5.7) for cell in ("(8.311 ± 0.057)e2", "(8.311+/-0.057)e+02")),
        *((cell, 831.1, 5.7) for cell in ("8.311e2 ± 5.7e0", "(8.311 ± 0.057)×10^2")),
        *((cell, 831.1, 5.7) for cell in ("831.1 +5.7 -2.0", "831.1+2-5.7", "831.1 +5.7/-2")),
        *((cell, 831.1, 5.7) for cell in ("831.1^{+5.7}_{-2}", "$831.1_{-5.7}^{+2}$")),
        ("−3.5 ± 0.5", -3.5, 0.5),
        ("-200 ± 5%", -200, 10),
        ("1,234.5 ± 10", 1234.5, 10),
        ("1.5\u00a0±\u2009.5", 1.5, 0.5),
        ("120 (15)", 120, 15),
    ],
)
def test_value_and_error_in_one_cell(read, cell, value, error):
    assert_bars(read("x|z", [cell] * 24, Z), [value] * 24, [error] * 24)


def test_a_column_may_mix_the_forms(read):
    table = read(
        "x", ["1 ± 0.5", "2.50(25)", "3 +1 -2", "<8", "5e-1±1e-1", "(6±1)e1"] * 4, limits="range"
    )
    assert_bars(table, [1, 2.5, 3, 4, 0.5, 60] * 4, [0.5, 0.25, 2, 4, 0.1, 10] * 4)


def test_the_header_gives_the_scale_of_errors_in_cells(read):
    cells = [f"{x} ± {2 * s}" for x, s in zip(X, S, strict=True)]
    for header in ("age ± 2σ", "age (mean ± 2 SD)", "age (Ma, 2s)"):
        assert_bars(read(header, cells))
    table = read("age", ["", "3", *cells[2:]])
    assert len(table.y) == 23 and table.rows.unknown_uncertainty.sum() == 1


@pytest.mark.parametrize(
    "names",
    ["x_rep{}", "x rep {}", "x (replicate {})", "rep{}_x", "xRep{}", "x_R{}", "x.run{}", "trial{}"],
)
def test_replicates_in_columns(read, names):
    table = read("|".join(map(names.format, "123")), X - R, X, X + 4 * R)
    np.testing.assert_allclose(table.data.X.T, [X + R])
    assert table.data.cov.shape == (24, 1, 1)


def test_an_empty_replicate_leaves_the_mean_of_the_others(read):
    gaps = np.where(LOW, np.nan, X + S), np.where(np.arange(24) == 1, np.nan, X - S)
    table = read("x_rep_a|x_rep_b|x_rep_c|z_rep_a|z_rep_b", X, *gaps, Z, Z + 2 * S)
    np.testing.assert_allclose(table.data.X.T, [np.nanmean([X, *gaps], axis=0), Z + S])
    # One value says nothing of its scatter.
    assert table.data.cov[:, 0, 0].argmax() == 1


@pytest.mark.parametrize(
    ("name", "stated"),
    cases(
        ("corr_x_z; rho_xz; corr(x,z); z_x_correlation; r_xz; xzcor; rho; rXY; Corr x vs z", R),
        ("cov_xz; x_z_covariance", R * S * 3 * S),
    ),
)
def test_correlations(read, name, stated):
    cov = read(f"x|x_err|z|z_err|{name}", X, S, Z, 3 * S, stated).data.cov
    np.testing.assert_allclose(cov.T, [[S * S, 3 * R * S * S], [3 * R * S * S, 9 * S * S]])


def test_an_empty_correlation_is_covered_whatever_it_is(read):
    cov = read("x|x_err|z|z_err|x_z_corr", X, S, Z, S, np.where(LOW, np.nan, R)).data.cov
    for r in (-1, 1):
        worst = np.multiply.outer(S[LOW] ** 2, [[1, r], [r, 1]])
        assert np.linalg.eigvalsh(cov[LOW] - worst).min() > -1e-12
    np.testing.assert_allclose(cov[~LOW, 0, 1], (R * S * S)[~LOW])


def test_correlations_may_be_rounded_but_not_impossible(read):
    header, columns = "a|a_err|b|b_err|c|c_err|a_b_corr|b_c_corr|a_c_corr", (X, S, Z, S, -X, S)
    cov = read(header, *columns, 0.99, 0.99, 0.95).data.cov
    assert np.linalg.eigvalsh(cov).min() > -1e-12
    np.testing.assert_allclose(cov[:, 0, 2], 0.95 * S**2)
    with pytest.raises(ValueError, match="cannot all hold"):
        read(header, *columns, 0.9, 0.9, -0.9)


@pytest.mark.parametrize(
    ("header", "values", "other"),
    [
        *cases(
            ("x|x_err|l_x; x|x_err|x_flag; x|x_err|x remark", X, np.where(LOW, "<", "")),
            ("x|x_err|xlim; x|x_err|x_ul; x|x_err|x_censored", X, 1 * LOW),
            ("x|x_err|x_is_upper_limit; x|x_err|x_bdl", X, LOW),
            ("x|x_err|x_qual", X, np.where(LOW, "UJ", "J")),
            ("x|x_err|x_censored", X, np.where(LOW, "left", "none")),
            ("x|x_err|xCen", X, LOW),
            ("x|x_err|x_detected; x|x_err|D_x", X, 1 * ~LOW),
            ("x|x_err|x_LOD; x|x_err|x detection limit", np.where(LOW, 1, X), 5),
            ("x|x_err|x_uplim", np.where(LOW, np.nan, X), np.where(LOW, 5, np.nan)),
        ),
        *(
            pytest.param("x|x_err|remark", np.where(LOW, cell, X), "", id=cell)
            for cell in ("<0.5", "< 0.5", "≤0.5", ">30", "<LOD", "ND", "n.d.", "BDL", "0.5 U")
        ),
    ],
)
def test_a_limit_is_never_a_measurement(read, header, values, other):
    with pytest.raises(ValueError, match=r"row 3, column 'x'.*--limits"):
        read(header, values, S, other)
    assert_bars(read(header, values, S, other, limits="drop"), X[~LOW], S[~LOW])


def test_an_inverse_variance_of_zero_is_no_measurement(read):
    rows = read("x|x_ivar|z|z_err", np.where(LOW, 0, X), np.where(LOW, 0, S**-2), Z, S).rows
    np.testing.assert_allclose(rows.values[:, 0], np.where(LOW, np.nan, X))


@pytest.mark.parametrize(
    ("header", "first", "second", "message"),
    cases(
        ("x|z|y_err; x|z|error; x|z|sigma_v; x|z|fluxerr; x|z|e_y; x|z|y_2SE", Z, S, "no column"),
        ("v_x|v_y|v_err; x|z|y_ivar; x|z|y_moe; x|z|y_ci_lo; x|z|variance", Z, S, "no column"),
        (
            "x|z|dx; x|z|delta_x; x|z|x_rms; x|z|x_iqr; x|z|U_x; x|z|x_p84; x|z|ex",
            Z,
            S,
            "may be the",
        ),
        ("x|z|x_cv; x|z|x_rsd; x (wt%)|z|x err (%)", Z, S, "unknown unit.*--layout"),
        ("SiO2 WT%|SiO2 %ERR|z", S, Z, "unknown unit"),
        ("x|z|x_err", Z, (9000 * S).round(), "unknown unit"),
        ("x|z|x_U95; x|z|x_dev; x|z|x_pm; x|z|sx; x|z|x_97.5%; x|z|x_stat", Z, S, "may be the"),
        ("B1_E01|z|B1_M01; B19e1|z|B19m1; incomeE|z|incomeM; ABE01|z|ABM01", Z, S, "--confidence"),
        ("v1_rawvalue|v1_cilow|v1_cihigh", X - S, X + S, "--confidence"),
        ("mass|mass_new_ci_lo|mass_new_ci_hi", X - S, X + S, "no column"),
        ("x|a|b", RNG.permutation(24), RNG.permutation(24), "or rank them"),
        ("x|z|x_rel_err", Z, 10 * S, "unknown unit"),
        ("x|z|x_err (mas); x (kg)|z|x_err (s)", Z, S, "differ in their units"),
        ("ra|source_id|ra_error", np.arange(24), S, "unknown unit"),
        ("x|z|x_moe; x|z|x_ci; x|z|x margin of error; B01_001E|z|B01_001M", Z, S, "--confidence"),
        ("x|x_lcl|x_ucl; x|ci_low|ci_high; estimate|conf.low|conf.high", X - S, X + S, "--confid"),
        (
            "estimate|lower|upper; Data_Value|Low_Confidence_Limit|High_Confidence_Limit",
            X - S,
            X + S,
            "--confid",
        ),
        ("x|x_err_lo|x_err_hi", X - S, X + S, "an end of an error bar"),
        ("x|x_ci95_lo|x_ci95_hi", S, 2 * S, "a distance from the value"),
        ("x|z|is_upper_limit; x|z|censored", Z, LOW, "no column"),
        ("p|conf.low|conf.high", X - S, X + S, "no column"),
        ("Fact|FactLow|FactHigh", X - S, X + S, "may be the"),
        ("x|z|x_upper", Z, X + S, "one bound"),
        ("x|x_1s|x_2s", S, 2 * S, "ambiguous"),
        ("urea_1|urea_2|urea_3; urea a|urea b|urea c", X + R / 2, X - R / 2, "may be a replicate"),
        ("x|x_err|z", S, [f"{x:.1f} / {x - 1:.1f}" for x in X], "several numbers"),
        ("x|x_err|z", S, ["1.25 (4)"] * 24, "is not a number"),
        ("x|z|index", Z, S, "named like an id"),
    ),
)
def test_what_a_name_leaves_open_is_asked(read, header, first, second, message):
    with pytest.raises(ValueError, match=message):
        read(header, X, first, second)


@pytest.mark.parametrize(
    "header",
    [
        "var1|var2|var3", "x_1|x_2|x_3", "Se|Ba|base", "max_rate|min_temp|rate", "u|g|u-g",
        "B|V|B-V", "Fe|F|Ce", "up|down|pos", "speed_up|speed_down|rate (1/s)", "eGFR|H2S|uric_acid",
        "credit|credit_limit|terror", "flux|flux_corr|signal", "low|high|close", "snr|rho|margin",
        "x|x_pct|x_total", "dose (Ci)|time (min)|time_2", "petroR50|petroR90|z", "Hg|Se|Hg/Se",
        "flux_r1|flux_r2|run200m", "B-V|E(B-V)|V", "MinTemp|MaxTemp|rain", "Sm_ppm|Se_ppm|LP",
    ],
)  # fmt: skip
def test_ordinary_names_stay_features(read, header):
    data = read(header, X, S, Z).data
    assert data.feature_names == tuple(header.split("|")) and data.is_plain


def test_an_uncertainty_is_a_feature_only_if_it_is_named(read):
    for options, names in (
        ({"exact": ["y_err"]}, ("x", "z", "y_err")),
        ({"ignore": ["y_err"]}, ("x", "z")),
        ({"features": ["y_err", "x"]}, ("y_err", "x")),
        ({"features": ["x"]}, ("x",)),
    ):
        assert read("x|z|y_err", X, Z, S, **options).data.feature_names == names
    with pytest.raises(ValueError, match="'y_err' looks like"):  # it stands beside z
        read("x|z|y_err", X, Z, S, features=["z"])
    assert_bars(read("x|x_err|z|z_sd|z_se", X, S, Z, S, S, ignore=["z"]))


def test_most_of_the_measurements_are_not_left_out_unasked(read):
    header, columns = "x|x_err|a|b|ra", (X, S, Z, R, Z + R)
    with pytest.raises(ValueError, match=r"'a' states no uncertainty.*--exact.*likewise b\)"):
        read(header, *columns)
    assert_bars(read(header, *columns, exact=["a", "b"]), [X, Z, R], [S, 0 * S, 0 * S])
    assert_bars(read(header, *columns, ignore=["a", "b"]))


def test_a_column_that_is_mostly_words_for_no_value_is_not_left_out(read):
    with pytest.raises(ValueError, match="'not done' is not a number"):
        read("x|z", X, np.where(LOW, Z, "not done"))


@pytest.mark.parametrize("words", [(False, True), ("FALSE", "TRUE"), ("no", "yes")])
def test_booleans_are_numbers(read, words):
    assert read("x|z", X, np.array(words)[1 * LOW]).data.X[:, 1].tolist() == LOW.tolist()


@pytest.mark.parametrize(
    ("name", "column", "stated"),
    [
        ("r", "r_ivar", S**-2),
        ("a", "a_var", S**2),
        ("s", "s_2sigma", 2 * S),
        ("x_mg", "x_err_ug", 1000 * S),
        ("x", "CO2_sd", S),
        ("x (apples)", "q (pommes)", S),
    ],
)
def test_pairing_by_hand_keeps_the_scale_and_the_unit(read, name, column, stated):
    assert_bars(read(f"{name}|{column}", X, stated, errors={name: column}))


def test_a_level_applies_to_what_else_could_be_an_interval(read):
    assert_bars(read("x|q", X, Z90 * S, errors={"x": "q"}, confidence=90))
    assert_bars(read("x|x_lo|x_hi", X, X - 2 * S, X + S, confidence="2 sigma"))
    assert_bars(
        read("x|q|z|z_moe", X, S, Z, Z90 * S, errors={"x": "q"}, confidence=90), [X, Z], [S, S]
    )
    with pytest.raises(ValueError, match="no effect"):
        read("x|x_err", X, S, confidence=90)
    with pytest.raises(ValueError, match="an end of an error bar"):
        read("x|a|b", X, X - S, X + S, errors={"x": ("a", "b")})


@pytest.mark.parametrize("form", ["{} ({}-{})", "{} [{}, {}]", "{} ({} to {})", "{}({}; {})"])
def test_an_interval_in_a_cell(read, form):
    cells = list(map(form.format, X, X - S, X + Z95 * S))
    with pytest.raises(ValueError, match="--confidence"):
        read("x", cells)
    assert_bars(read("x", cells, confidence=95))
    assert_bars(read("x (95% CI)", cells))
    assert_bars(
        read("A_Prev|A_95CI", X, [cell[len(str(x)) :] for x, cell in zip(X, cells, strict=True)])
    )


@pytest.mark.parametrize(
    ("flag", "middle"),
    [("ulna_ul", X / 2), ("ulnalim", X / 2), ("ulna_llim", None), ("ulna_censored", None)],
)
def test_a_flags_name_gives_the_side_of_its_limits(read, flag, middle):
    columns = f"ulna|ulna_err|{flag}", X, S, 1 * LOW
    if middle is None:
        with pytest.raises(ValueError, match="both ends"):
            read(*columns, limits="range")
    else:
        assert_bars(
            read(*columns, limits="range"), np.where(LOW, middle, X), np.where(LOW, middle, S)
        )


def test_a_lone_flag_concerns_the_features_that_are_named(read):
    with pytest.raises(ValueError, match="'upper_limit' looks like"):
        read("x|x_err|z|upper_limit", X, S, Z, 1 * LOW, features=["x"])


def test_categories_are_no_limits_and_empty_replicates_no_loss(read):
    for words in (("<6m", ">6m"), ("Control", "MDL"), ("<=3", ">3"), ("(0, 5]", "(5, 9]")):
        assert read("x|z", X, np.array(words)[1 * LOW]).data.feature_names == ("x",)
    assert read("x|x_rep1|x_rep2", X, "", "").data.X[:, 0].tolist() == X.tolist()
    with pytest.raises(ValueError, match="'10kg' is not a number"):
        read("x|z", X, "10kg")


def test_a_column_may_give_the_scale(read):
    with pytest.raises(ValueError, match="errors of 2 sigma"):
        read("Sigma Value|Cu|Cu Error", [2] * 24, X, S, ignore=["Sigma Value"])


def test_one_message_has_every_question(rsvm):
    columns = {"a": X, "a_moe": S, "b": np.where(LOW, "<1", Z), "b_err": np.where(LOW, -99, S)}
    columns |= {"c": np.where(LOW, "oops", Z), "c_cv": S, "y_err": S, "diagnosis": [*"aAbb"] * 6}
    assert rsvm.fit(pd.DataFrame(columns)) == 1
    first, *lines = rsvm.err.splitlines()
    assert first == "rsvm: error: the table leaves 7 questions open:" and len(lines) == 7
    for option in ("--confidence", "--limits", "--missing=-99", "--error", "--classes", "--layout"):
        assert option in rsvm.err
    flags = "--confidence 90 --limits drop --missing -99 oops --ignore y_err c_cv --classes a b"
    assert rsvm.fit(pd.DataFrame(columns), *flags.split(), "-C", 1) == 0
