#pragma once

#include <string>

// What a column's name says of its cells.
namespace askance {

// id, order_id, OrderID, "Order No.", index, "Unnamed: 0"
bool named_like_an_identifier(const std::string& name);

// surname, user_name, ProductCode, gene: each cell names a thing, and its case may be part of that.
bool named_like_a_name(const std::string& name);

}  // namespace askance
