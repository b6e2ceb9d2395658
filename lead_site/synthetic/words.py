"""What invented names and titles are made of."""

from itertools import product


def _list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def _compounds(*parts: str) -> list[str]:
    return list(dict.fromkeys("".join(pieces) for pieces in product(*map(_list, parts))))


GIVEN_NAMES = _list("""
    Marco, Francesca, Andrea, Maria, Giuseppe, Elena, Francesco, Laura, Alessandro, Chiara, Paolo, Anna, Luca, Silvia,
    Giovanni, Paola, Stefano, Giulia, Antonio, Sara, Roberto, Valentina, Matteo, Federica, Michele, Alessandra, Davide,
    Daniela, Massimo, Cristina, Fabio, Elisa, Lorenzo, Roberta, Alberto, Barbara, Daniele, Claudia, Carlo, Simona,
    Luigi, Monica, Enrico, Ilaria, Riccardo, Marta, Nicolò, Lucia, Vincenzo, Serena, Giorgio, Irene, Simone, Marina,
    Pietro, Eleonora, Filippo, Giovanna, Gabriele, Patrizia, Claudio, Raffaella, Salvatore, Caterina, Domenico, Rita,
    Maurizio, Beatrice, Giacomo, Teresa, Emanuele, Arianna, Tommaso, Livia, Maria Grazia, Gian Luca, Anna Maria
""")
SURNAMES = _compounds(
    """Bal, Bar, Bel, Bor, Bran, Cal, Cam, Cas, Cer, Cor, Dal, Dor, Fal, Fer, Fio, Fon, Gal, Gar, Gran, Gual, Lam, Lan,
    Lor, Mal, Man, Mer, Mon, Nar, Nor, Ol, Or, Pal, Par, Per, Pol, Quar, Ran, Ren, Ros, Sal, San, Scal, Sor, Tal, Ter,
    Tor, Val, Ven, Vol, Zan""",
    """ab, ac, ad, ag, am, an, ar, at, av, eb, ec, ed, eg, em, en, er, ev,
    ib, ic, id, ig, im, in, ir, iv, od, om, ov, ud, ur""",
    """ani, ardi, aro, asco, ati, azzi, elli, ena, engo, eri, esi, etti, ini, ioli, isi, olo, one, oni, ora, osi, otti,
    ucci, ulli, uzzi, ato, ella, ino, ieri, accio, è""",
)
PARTICLES = ["De ", "Di ", "Dal ", "Lo ", "Della "]
FOREIGN_GIVEN_NAMES = _list("""
    Anders, Beatriz, Chen, Dmitri, Emily, Farid, Greta, Hiro, Ingrid, James, Katrin, Lars, Mei, Nadia, Oliver, Priya,
    Quentin, Rachel, Sven, Tomasz, Ursula, Victor, Wen, Xavier, Yuki, Zofia
""")
FOREIGN_SURNAMES = _compounds(
    """Ash, Berg, Black, Brook, Dun, Eck, Fair, Grun, Hal, Holm,
    Kel, Kron, Lind, Marsh, Nord, Oak, Rad, Stein, Thorn, Wald""",
    "a, e, i, o, u, en, er, el, in, ing, is, ol, om, un, ar, ow, ys, ent, and, est",
    """by, dahl, feld, ford, gaard, ham, heim, hurst, kamp, ley,
    mann, more, qvist, ridge, sky, stad, ton, vik, well, wood""",
)
FOREIGN_CITIES = _list(
    "Aldermouth, Bergholm, Castelnoir, Dunwick, Eschenau, Fjordvik, Glenarbor, Hochfelden, Port Isla"
)
ROLES = ["Associato", "Ordinario", "Ricercatore"]

# For each area: its department, a Scopus subject code, and things that it studies.
AREAS = {
    area: (department, code, _list(subjects))
    for area, department, code, subjects in [
        ("01", "Matematica e Informatica", 1700, """elliptic operators, random graphs, type systems, modular forms,
            finite elements, query languages, minimal surfaces, stochastic games, distributed ledgers, Lie algebras"""),
        ("02", "Fisica e Astronomia", 3100, """neutrino beams, cold atoms, galaxy clusters, thin films, dark matter,
            spin chains, optical cavities, cosmic rays, plasma jets, pixel detectors"""),
        ("03", "Chimica", 1600, """zeolite catalysts, ionic liquids, chiral ligands, conducting polymers, peptides,
            metal complexes, organic dyes, electrolytes, kinase inhibitors, porous frameworks"""),
        ("04", "Scienze della Terra", 1900, """fault zones, lava flows, alpine glaciers, karst aquifers, landslides,
            carbonate platforms, mantle xenoliths, river terraces, fossil pollen, seismic swarms"""),
        ("05", "Biologia", 1300, """mitochondria, seagrass meadows, ion channels, stem cells, gut bacteria, synapses,
            pollinators, chromatin, root growth, membrane proteins"""),
        ("06", "Medicina e Chirurgia", 2700, """heart failure, liver transplants, breast cancer, sepsis, hip fractures,
            childhood asthma, multiple sclerosis, dental implants, type 2 diabetes, retinal disease"""),
        ("07", "Scienze Agrarie e Veterinarie", 1100, """durum wheat, olive groves, dairy cattle, vineyard soils, bees,
            aged cheeses, beech forests, canine parasites, drip irrigation, tomato pathogens"""),
        ("08", "Ingegneria Civile e Architettura", 2200, """masonry vaults, flood plains, road pavements, steel frames,
            historic centres, water networks, social housing, tunnel linings, timber roofs, urban mobility"""),
        ("09", "Ingegneria", 2220, """low-power processors, gas turbines, robot arms, power converters, antennas,
            titanium alloys, heat pumps, sensor networks, supply chains, fuel cells"""),
        ("10", "Studi Umanistici", 1200, """Latin epigraphy, baroque theatre, travel writing, Etruscan tombs, dialects,
            medieval lyric, silent cinema, Renaissance frescoes, literary translation, Greek papyri"""),
        ("11", "Filosofia e Psicologia", 3200, """working memory, moral judgement, early schooling, guild archives,
            attachment, modal logic, reading skills, rural migration, visual attention, civic education"""),
        ("12", "Giurisprudenza", 3300, """contract remedies, regional autonomy, tax treaties, criminal evidence,
            labour disputes, Roman property, asylum law, public tenders, insolvency, data protection"""),
        ("13", "Economia", 2000, """bank lending, family firms, wage gaps, public debt, option pricing, survey design,
            trade shocks, audit quality, tourism demand, pension funds"""),
        ("14", "Scienze Politiche e Sociali", 3320, """party systems, welfare reform, local elections, youth cultures,
            social capital, news media, protest movements, care work, diplomacy, urban poverty"""),
    ]
}  # fmt: skip
TITLES = _list("""
    {Quality} {notion} in {subject}, On the {quality} {notion} of {subject}, {Subject} and {other}: a {quality} view,
    A {quality} approach to {notion} in {subject}, Rethinking {notion} in {subject}, {Notion} of {subject} revisited,
    Measuring {quality} {notion} in {subject}, What {subject} can tell us about {other}
""")
NOTIONS = _list("""
    stability, structure, variability, dynamics, response, growth, efficiency, resilience, decay, control, formation,
    diversity, transport, classification, uncertainty, evolution, interaction, regulation, symmetry, scaling
""")
QUALITIES = _list("comparative, long-term, quantitative, multiscale, local, data-driven, hidden, regional, systematic")
VENUES = ["Annals of {}", "Letters on {}", "{} Quarterly", "Studies in {}", "Notebooks of {}"]
# Learned-looking words, of which each area, field and group gets its own.
JARGON = _compounds(
    "a, ana, bi, co, dia, ecto, endo, epi, exo, hemi, hyper, hypo, inter, iso, macro, meso, meta, micro, multi, neo, "
    "ortho, para, peri, poly, proto, quasi, semi, sub, syn, trans",
    "bar, chrom, chron, cycl, derm, dyn, flex, gen, gloss, graph, kin, lith, log, lum, metr, morph, nom, phas, phon, "
    "plast, rad, scop, spectr, stat, strat, tact, therm, top, trop, val",
    ", al, an, ar, at, el, em, en, er, et, il, in, is, it, ol, on, or, os, ul, ur",
    "ic, al, oid, ous, ive, ary, ent, ile",
)
