"""Model-written names, and the messages and the address books that are made of them."""

import random

WRITTEN_FIRST_NAMES = """
Aaliyah Abdul Abigail Adaeze Aditya Adrienne Agnieszka Ahmed Aidan Aiko Ailsa Akira Alastair
Alejandro Alessia Alistair Amara Amir Anders Aneesa Angus Anika Anneliese Antoine Aoife Arjun
Ashleigh Astrid Aurelio Ayesha Baptiste Barnaby Beatriz Benedikt Bethan Bilal Bjorn Blaise Brendan
Bridget Bronwyn Bryony Caitlin Callum Camille Carys Catriona Cecily Cedric Chidi Chiara Ciaran
Claudio Clementine Colm Conor Corinne Cormac Cristina Dafydd Dagny Damian Daphne Darragh Davide
Declan Deepak Deirdre Desmond Dmitri Dominika Donal Dorothea Eamon Edwina Efrain Eilidh Elias Elke
Eloise Emeka Emilio Enrique Esme Esteban Ewan Ezra Fabian Farah Fatima Fergus Fernanda Finlay Fiona
Florian Francesca Freya Gareth Gaurav Genevieve Geoffrey Gerhard Gillian Giorgio Giulia Graeme Greta
Guillermo Gwen Hamish Hana Harpreet Hassan Heidi Henrik Hiroshi Hugh Ibrahim Idris Ilse Imogen Ines
Ingrid Ioana Isla Isobel Ivan Jacqueline Jakub Jamal Janek Jasmin Javier Jayne Jiro Joaquin Jocelyn
Jolanta Jorge Josephine Juanita Kaito Kamala Karim Katarzyna Kayleigh Keira Kenji Kerri Khalid
Kieran
Kirsten Kofi Kristof Kwame Lachlan Lakshmi Lars Leigh Leila Leonie Lorcan Lorenzo Lucinda Ludmila
Maeve Magnus Mahmoud Malik Marek Margaux Marisol Mateo Mathilde Meera Meghan Mehmet Mikael Milos
Miriam Mohsin Morag Murali Nadia Naveen Neave Neil Niamh Nikolai Nisha Nneka Noor Nuala Odette Oisin
Oksana Olaf Olumide Omar Orla Oskar Padma Paolo Parveen Pavel Petra Phillipa Phoebe Pierre Piotr
Pradeep Priyanka Quentin Rafael Rahul Raquel Rashid Rebekah Renata Rhiannon Rhys Rocco Rohan Roisin
Rosalind Ruairi Saanvi Sabine Salma Sanjay Saoirse Seamus Sergei Shauna Shreya Sian Siobhan Sofia
Soren Stefan Stephan Sunita Suresh Svetlana Tadhg Takumi Tamsin Tariq Thandiwe Theo Thiago Tobias
Tomasz Ursula Usha Valentina Vaughan Vikram Vivienne Wanjiru Wendell Wilhelmina Xavier Ximena Yasmin
Yosef Yuki Yusuf Yvonne Zachary Zainab Zara Zoltan
"""
WRITTEN_SURNAMES = """
Abernathy Acheson Adeyemi Agarwal Ainsworth Alvarez Andersson Armitage Bachmann Banerjee Baranski
Beauchamp Bergstrom Bhatt Blackwood Bouchard Braithwaite Brennan Buchanan Caldwell Carmichael
Castellanos Chakraborty Chaudhry Cheung Clarke Connolly Costello Crichton Dalgleish Delacroix Desai
Dimitrov Doherty Donnelly Dubois Dunleavy Eriksen Esposito Fairclough Farrell Fernandes Fitzgerald
Fujimoto Gallagher Gauthier Ghosh Gonzales Greaves Gutierrez Haddad Halvorsen Hargreaves Hashimoto
Hoffmann Holloway Hussain Ibarra Iyer Jankowski Jaramillo Johansson Kapoor Kavanagh Kearney Khalil
Kobayashi Kowalczyk Krishnan Kuznetsov Lambert Larsen Lefebvre Lindqvist Llewellyn Lombardi
MacAllister Mahoney Marchetti McCullough Mehta Mendoza Mbeki Moreau Mukherjee Nakagawa Naughton
Nielsen Novak Nowicki Obi Odhiambo Okonkwo Olsen Ortega Osei Papadakis Pearce Pellegrini Petrov
Prescott Quigley Qureshi Radcliffe Ramaswamy Reilly Ribeiro Rosenthal Rourke Saarinen Salazar
Sandhu Schaefer Schneider Shapiro Sinclair Sokolov Stewart Suzuki Szabo Takahashi Thackeray Thomson
Tierney Trujillo Underwood Vasquez Venkatesan Villanueva Wainwright Walsh Weiss Whitaker Wojcik
Yamamoto Yilmaz Zhang Zielinski
"""
FIRST_NAMES = WRITTEN_FIRST_NAMES.split()
SURNAMES = WRITTEN_SURNAMES.split()
MESSAGES = (
    "Text {} that I am running late.",
    "Send a message to {} saying the door is open.",
    "Message {} that dinner is ready.",
    "Tell {} I will be there soon.",
    "Send {} a text saying happy birthday.",
    "Let {} know that the meeting is off.",
    "Can you text {} that I have left work?",
    "Send a text to {} and say I will call tonight.",
)


def any_name(first_names: list[str], surnames: list[str], draw: random.Random) -> str:
    first = draw.choice(first_names)
    return first if draw.random() < 0.5 else f"{first} {draw.choice(surnames)}"


def messages(split: str, count: int) -> list[tuple[str, str]]:
    """Each sentence, and whom it is for. Those of dev and of test share no part of a name."""
    draw = random.Random(split)
    half = slice(split == "test", None, 2)
    names = [any_name(FIRST_NAMES[half], SURNAMES[half], draw) for _ in range(count)]
    return [(draw.choice(MESSAGES).format(name), name) for name in names]


def address_book(size: int, without: set[str], draw: random.Random) -> set[str]:
    names: set[str] = set()
    while len(names) < size:
        if (name := any_name(FIRST_NAMES, SURNAMES, draw)) not in without:
            names.add(name)
    return names
